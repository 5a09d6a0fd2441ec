package main

// version is this source's. The first section of CHANGELOG.md has the same, and scripts/dist.sh names the archives after it.
const version = "0.3.0"
