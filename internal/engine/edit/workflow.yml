name: formal
on: [push, pull_request]
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for diff-base
      - uses: leanprover/lean-action@v1
        with:
          lake-package-directory: {{folder}}
      - uses: {{action}}
        with:
          lake-package-directory: {{folder}}
          args: --locked
          diff-base: ${{ github.event.pull_request.base.sha }}
      - run: formal scan --format github
        working-directory: {{folder}}
