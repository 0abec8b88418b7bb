package grant

type ledgerState struct{}
