"""Routes over the walking mesh.

`cells` cuts the mesh into parts with one way through, `graph` joins the gates between them,
`search` finds the cheapest way in that graph, and `router` turns it into a line to walk.
"""
