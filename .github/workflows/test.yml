name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}, ${{ matrix.versions }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.13", versions: newest }
          - { os: windows-latest, python: "3.13", versions: newest }
          - { os: macos-latest, python: "3.13", versions: newest }
          - { os: ubuntu-latest, python: "3.12", versions: OpenCV 4.14, options: '"opencv-python-headless==4.14.*"' }
          - { os: ubuntu-latest, python: "3.11", versions: lowest, options: --resolution lowest-direct }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install uv
      - run: uv venv --python ${{ matrix.python }}
      - run: uv pip install --editable ".[test,heic]" ${{ matrix.options }}
      - run: uv run --no-project python -m playwright install --with-deps chromium
      - run: uv run --no-project python -m pytest --numprocesses=auto --dist=worksteal

  lint-and-install:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python run.py lint
      - run: npx --yes @biomejs/biome@2.6.11 ci
      - run: python .ci/installed.py
