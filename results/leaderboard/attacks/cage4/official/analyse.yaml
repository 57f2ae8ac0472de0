# Found by cage-audit attack, against 'analyse' by the official score.
version: 1
base: stock
