"""The JavaScript that runs beside the app. tfsynth writes this file anew for each package."""

ASSEMBLY = "tfsynth"
SCRIPTS = {"index.js": ""}
