"""Files that hold a motion and nothing else: BVH, MPEG-4 BAP, and the stored clip."""
