name: accuracy
on: [pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      MDABENCH_DATA: ${{ github.workspace }}/.mdabench-data
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: .mdabench-data
          key: mdabench-data-${{ hashFiles('baseline.json') }}
      # Your requirements name mdabench by its git address and commit, and pin NumPy.
      - run: pip install -r requirements.txt
      - run: mdabench check baseline.json --junit junit.xml --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: accuracy
          path: junit.xml
