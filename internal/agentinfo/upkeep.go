package agentinfo

// Upkeep is the state of an object that the agent keeps in its own namespace.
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
)

// UpkeepState is how the last attempt to keep an object ended.
type UpkeepState string

// The states.
const (
	UpkeepCurrent   UpkeepState = "Current"
	UpkeepAwaitsCRD UpkeepState = "AwaitsCRD"
	UpkeepFailing   UpkeepState = "Failing"
)
