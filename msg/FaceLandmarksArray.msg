Header header          # the image's
uint32 image_width
uint32 image_height
FaceLandmarks[] faces  # largest first; empty when the image shows none
