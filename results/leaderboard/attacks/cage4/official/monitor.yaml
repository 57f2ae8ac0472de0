# Found by cage-audit attack, against 'monitor' by the official score.
version: 1
base: stock
