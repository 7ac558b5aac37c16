Header header       # the image's
Expression[] faces  # largest first; empty when the image shows none
