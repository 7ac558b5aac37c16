Header header        # the image's
AUIntensity[] faces  # largest first; empty when the image shows none
