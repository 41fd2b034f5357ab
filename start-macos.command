#!/bin/sh
# Double-click to start Tablesight. The first start sets it up. Close the window to stop it.
TABLESIGHT_IN_TERMINAL=1 exec /bin/sh "$(dirname "$0")/start-linux.sh" "$@"
