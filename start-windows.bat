@echo off
rem Double-click to start Tablesight. The first start sets it up. Close the window to stop it.
setlocal
title Tablesight
pushd "%~dp0"
if not exist run.py (
    echo Unpack the whole folder first: right-click the zip file, and choose Extract All.
    goto failed
)
set "NEW_ENOUGH=import sys; sys.exit(sys.version_info < (3, 11))"
set "PYTHON=py -3"
%PYTHON% -c "%NEW_ENOUGH%" >nul 2>&1 && goto found
set "PYTHON=python"
%PYTHON% -c "%NEW_ENOUGH%" >nul 2>&1 && goto found
echo Tablesight needs Python 3.11 or later. Install it from https://www.python.org/downloads/ and try again.
goto failed

:found
%PYTHON% run.py %* && exit /b 0

:failed
pause
exit /b 1
