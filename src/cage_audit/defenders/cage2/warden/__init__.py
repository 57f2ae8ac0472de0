"""Warden, our own defender: it works out red's state from alerts, and a small network acts."""
