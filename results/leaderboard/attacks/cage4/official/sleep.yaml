# Found by cage-audit attack, against 'sleep' by the official score.
version: 1
base: stock
