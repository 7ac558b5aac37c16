Header header      # the image's
Movements[] faces  # largest first; empty when the image shows none
