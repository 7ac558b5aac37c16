Header header       # the image's
AUFeatures[] faces  # largest first; empty when the image shows none
