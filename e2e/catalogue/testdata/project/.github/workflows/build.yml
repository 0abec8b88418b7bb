name: build
on: push
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - run: sh src/export/csv.sh
