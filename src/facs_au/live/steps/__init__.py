"""Each stage as a node runs it. One module each, so that a node imports only the stage that it hosts."""
