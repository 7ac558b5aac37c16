"""Results as files and pictures: tables, the overlay and plots."""
