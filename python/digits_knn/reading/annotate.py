"""A picture with its reading drawn on it."""

from PIL import Image, ImageDraw, ImageFont

from digits_knn.pictures import MAX_PIXELS, Picture, decode
from digits_knn.reading.results import SURE, Reading

# Told apart with any colour vision.
_SURE_COLOUR, _DOUBTFUL_COLOUR = "#0060c0", "#d55e00"
# It shows both dark and light ink.
_UNDER_TRANSPARENCY = "#b0b0b0"
_LEAST_FONT = 11


def annotated(picture: Picture, reading: Reading) -> Image.Image:
    """The upright picture, with a box round each number and its text above that."""
    upright = decode(picture, MAX_PIXELS).image.convert("RGBA")
    image = Image.new("RGB", upright.size, _UNDER_TRANSPARENCY)
    image.paste(upright, mask=upright)
    heights = sorted(number.box.bottom - number.box.top for number in reading.numbers)
    size = max(_LEAST_FONT, heights[len(heights) // 2] * 2 // 5)
    font, pen, draw = ImageFont.load_default(size), 1 + size // 16, ImageDraw.Draw(image)
    for number in reading.numbers:
        colour = _SURE_COLOUR if number.confidence >= SURE else _DOUBTFUL_COLOUR
        left, top, right, bottom = number.box
        draw.rectangle((left - pen, top - pen, right + pen, bottom + pen), None, colour, pen)
        corner = (max(left - pen, 0), max(top - pen - size, 0))
        width = draw.textlength(number.text, font) + 2 * pen
        draw.rectangle((corner, (corner[0] + width, corner[1] + size)), colour)
        draw.text((corner[0] + pen, corner[1] + size / 2), number.text, "white", font, "lm")
    return image
