"""The tables and figures that an audit and the standing comparison share."""
