# Found by cage-audit attack, against 'rt' by the executed score.
version: 1
base: stock
