"""One RBF network per action unit."""
