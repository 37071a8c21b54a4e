"""A three.js scene in headless Chromium."""

from scripts.driver import BUILD

THREE = BUILD / "node_modules/three/build"
