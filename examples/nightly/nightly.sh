#!/bin/sh
# One night's job: stages a file of customer changes, and merges it into the history.
# Usage: nightly.sh FILE, in this folder.
set -e
cp "$1" tonight.txt
ampsim fastload < stage.fl
ampsim bteq < merge.bteq
