"""`import cage_audit.cyborg`: from here on, `CybORG` is played by our engine, in children too."""

import os

from cage_audit.compat import importer, launch

importer.install()
os.environ.update(launch.variables_for())
