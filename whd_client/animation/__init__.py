"""Moves humanoids: skeletons, the Human Animation Context (HAC) and its plugin interface."""

from townsfolk.whd_client.animation.hac import Ending, Hac
from townsfolk.whd_client.animation.plugin import Layer, Mix, Moment, Neighbour, Plugin, Situation
from townsfolk.whd_client.animation.posing import pose_all
from townsfolk.whd_client.animation.skeleton import Pose, Skeleton

__all__ = [
    "Ending",
    "Hac",
    "Layer",
    "Mix",
    "Moment",
    "Neighbour",
    "Plugin",
    "Pose",
    "Situation",
    "Skeleton",
    "pose_all",
]
