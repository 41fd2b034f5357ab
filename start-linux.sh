#!/bin/sh
# Double-click to start Tablesight. The first start sets it up. Close the window to stop it.
cd "$(dirname "$0")" || exit 1

# A file manager gives it no terminal, and so no way to show a message or to be stopped.
if [ ! -t 1 ] && [ -n "$DISPLAY$WAYLAND_DISPLAY" ] && [ -z "$TABLESIGHT_IN_TERMINAL" ]; then
    export TABLESIGHT_IN_TERMINAL=1
    for terminal in "x-terminal-emulator -e" "gnome-terminal --" "ptyxis --" "konsole -e" "xfce4-terminal -x" "xterm -e"; do
        if command -v "${terminal% *}" >/dev/null; then
            exec $terminal sh "$PWD/start-linux.sh" "$@"
        fi
    done
fi

# The versioned names come first: a Mac's own python3 is too old, and asks to install developer tools.
for python in python3.14 python3.13 python3.12 python3.11 python3 ""; do
    [ -n "$python" ] && "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done

if [ -z "$python" ]; then
    echo "Tablesight needs Python 3.11 or later. Install it from https://www.python.org/downloads/ and try again."
elif "$python" run.py "$@"; then
    exit 0
fi
# Keeps the window open, so that the message can be read.
if [ -t 0 ]; then
    printf "Press Enter to close this window. "
    read -r _
fi
exit 1
