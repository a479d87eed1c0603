package lambda

import (
	"os"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
)

// environment returns the variables of a handler's process: those of cfnx without any that give AWS credentials,
// then those that Lambda sets, the function's own, and those of the call. If a name repeats, the last value is used.
func environment(call Call, own map[string]string, ofRuntime ...string) []string {
	env := append(slices.DeleteFunc(os.Environ(), givesCredentials), ofRuntime...)
	env = append(env,
		"AWS_LAMBDA_FUNCTION_NAME="+call.Name,
		"AWS_LAMBDA_FUNCTION_VERSION=$LATEST",
		"AWS_LAMBDA_FUNCTION_MEMORY_SIZE=128",
		"AWS_LAMBDA_INITIALIZATION_TYPE=on-demand",
		"AWS_LAMBDA_LOG_GROUP_NAME=/aws/lambda/"+call.Name,
		"AWS_LAMBDA_LOG_STREAM_NAME=cfnx",
		"TZ=UTC",
		"PYTHONDONTWRITEBYTECODE=1",
		"PYTHONUTF8=1",
		"PYTHONHASHSEED=0", // Sets then have the same order in every run.
	)
	if call.Region != "" {
		env = append(env, "AWS_REGION="+call.Region, "AWS_DEFAULT_REGION="+call.Region)
	}
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	// Without these, the SDKs would look for credentials in the home folder and in instance metadata.
	env = append(env,
		"AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
		"AWS_CONFIG_FILE="+os.DevNull,
		"BOTO_CONFIG="+os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true",
	)
	for name, value := range call.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// givesCredentials compares prefixes, because the SDKs often add new sources of credentials.
// GitHub's ID token is included because it can be exchanged for a role.
func givesCredentials(variable string) bool {
	return lists.HasAnyPrefix(strings.ToUpper(variable), "AWS_", "AMAZON_", "BOTO_", "ACTIONS_ID_TOKEN_")
}
