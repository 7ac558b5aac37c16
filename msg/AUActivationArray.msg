Header header         # the image's
AUActivation[] faces  # largest first; empty when the image shows none
