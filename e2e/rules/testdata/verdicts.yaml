# Model-written from the table of verdicts in docs/scenarios.md. Broken seals are in e2e/corpus.

- name: everything held
  verdict: PASS
  exit: 0
  scenario: |
    ### Step 1: Try
    ```bash
    echo hello
    ```
    **Expect**: output contains `hello`

- name: a question with no judge
  verdict: PARTIAL
  code: QUESTION_UNJUDGED
  exit: 2
  scenario: |
    ### Step 1: Try
    ```bash
    echo hello
    ```
    **Expect**: The greeting is friendly

- name: a skipped step
  verdict: PARTIAL
  code: STEP_SKIPPED
  exit: 2
  scenario: |
    ### Step 1: Try
    ```bash
    true
    ```
    **Expect**: Exit code 0
    ### Step 2: Try
    ```bash
    echo 'SKIP: no browser'
    ```
    **Expect**: Exit code 0

- name: missing evidence outranks a question
  verdict: INCONCLUSIVE
  code: EVIDENCE_MISSING
  exit: 2
  scenario: |
    ### Step 1: Try
    ```bash
    echo hello
    ```
    **Expect**: The greeting is friendly
    ### Step 2: Try
    ```bash
    true
    ```
    **Assert**:
    - file:absent.txt CONTAINS "x"

- name: a failure outranks missing evidence
  verdict: FAIL
  code: ASSERTION_FAILED
  exit: 1
  scenario: |
    ### Step 1: Try
    ```bash
    true
    ```
    **Assert**:
    - file:absent.txt CONTAINS "x"
    ### Step 2: Try
    ```bash
    false
    ```
    **Expect**: Exit code 0

- name: a changed file outranks a failure
  verdict: INCONCLUSIVE
  code: TRACKED_FILE_CHANGED
  exit: 2
  scenario: |
    ### Step 1: Try
    ```bash
    echo two > tracked.txt; false
    ```
    **Expect**: Exit code 0

- name: a failed Setup outranks a changed file
  verdict: INCONCLUSIVE
  code: SETUP_FAILED
  exit: 2
  scenario: |
    ## Setup
    ```bash
    echo two > tracked.txt; false
    ```
    ## Steps
    ### Step 1: Try
    ```bash
    true
    ```
    **Expect**: Exit code 0

- name: a crashed server outranks a failure
  verdict: INCONCLUSIVE
  code: SERVER_CRASHED
  exit: 2
  scenario: |
    ## Setup
    ```bash
    sh -c 'exit 7' &
    while kill -0 $! 2>/dev/null; do sleep 0.05; done
    ```
    ## Steps
    ### Step 1: Try
    ```bash
    false
    ```
    **Expect**: Exit code 0

- name: an unset variable outranks a failed Setup
  verdict: INCONCLUSIVE
  code: ENV_MISSING
  exit: 2
  scenario: |
    ---
    requires_env: [NOT_SET_ANYWHERE]
    ---
    ## Setup
    ```bash
    false
    ```
    ## Steps
    ### Step 1: Try
    ```bash
    true
    ```
    **Expect**: Exit code 0

- name: a prejudicial context outranks an unset variable
  verdict: INCONCLUSIVE
  code: CONTEXT_CONTAMINATION
  exit: 2
  context: The last run passed.
  scenario: |
    ---
    requires_env: [NOT_SET_ANYWHERE]
    ---
    ### Step 1: Try
    ```bash
    true
    ```
    **Expect**: Exit code 0

- name: a skipped step and a question
  verdict: PARTIAL
  exit: 2
  ambiguous: One rule has both codes, and does not rank them. A row for each would decide it.
  scenario: |
    ### Step 1: Try
    ```bash
    echo hello
    ```
    **Expect**: The greeting is friendly
    ### Step 2: Try
    ```bash
    echo 'SKIP: no browser'
    ```
    **Expect**: Exit code 0

- name: a server crashes and Setup fails
  verdict: INCONCLUSIVE
  exit: 2
  ambiguous: One rule has both codes, and either may be the cause of the other. A row for each would decide it.
  scenario: |
    ## Setup
    ```bash
    sh -c 'exit 7' &
    while kill -0 $! 2>/dev/null; do sleep 0.05; done
    false
    ```
    ## Steps
    ### Step 1: Try
    ```bash
    true
    ```
    **Expect**: Exit code 0
