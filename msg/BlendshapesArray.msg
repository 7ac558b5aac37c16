Header header        # the image's
Blendshapes[] faces  # largest first; empty when the image shows none
