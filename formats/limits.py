"""How much a 3D file may ask of the reader. A file beyond a limit is refused, never cut short."""

MAX_BYTES = 512 * 2**20  # a file and all that it refers to, unpacked
MAX_FILES = 5_000  # textures, buffers and Inlines
MAX_DEPTH = 120  # nodes within nodes, counted through PROTOs and Inlines
MAX_NODES = 500_000  # with every copy that USE, a PROTO or an Inline makes
MAX_TRIANGLES = 5_000_000  # counted likewise
MAX_CORNERS = 5_000  # of one concave face
MAX_PIXELS = 64 * 2**20  # of an image that must be converted
