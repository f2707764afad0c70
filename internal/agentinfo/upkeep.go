package agentinfo

// Upkeep is the state of an object that the agent keeps for a duty of its own.
type Upkeep struct {
	Duty Duty `json:"duty"`
	// Kind and Name are the object's. Until its manifest is read, they are those
	// of the ConfigMap that holds it.
	Kind  string      `json:"kind"`
	Name  string      `json:"name"`
	State UpkeepState `json:"state"`
	// Message says why it is Failing.
	Message string `json:"message,omitempty"`
}

// Duty is why the agent keeps an object.
type Duty string

// The duties.
const (
	DutyMonitoring  Duty = "Monitoring"
	DutyFleetReport Duty = "FleetReport"
	// DutyLedger is listed only while it fails. Its object is the namespace whose ledger that is.
	DutyLedger Duty = "Ledger"
)

// UpkeepState is how the last attempt to keep an object ended.
type UpkeepState string

// The states.
const (
	UpkeepCurrent   UpkeepState = "Current"
	UpkeepAwaitsCRD UpkeepState = "AwaitsCRD"
	UpkeepFailing   UpkeepState = "Failing"
)
