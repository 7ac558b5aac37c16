"""The experiments of the intensity paper and of the CJCRF paper."""
