"""A three.js scene in headless Chromium."""

from scripts.driver import ROOT

THREE = ROOT / "node_modules/three/build"
