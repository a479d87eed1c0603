package lambda

import (
	"os"
	"slices"
	"strings"
)

// environment returns the variables of a handler's process: those of cfnx without any that give AWS credentials,
// then those that Lambda sets, then the function's own. If a name repeats, the last value is used.
func environment(call Call, own map[string]string) []string {
	env := slices.DeleteFunc(os.Environ(), givesCredentials)
	env = append(env,
		"AWS_LAMBDA_FUNCTION_NAME="+call.Name,
		"AWS_LAMBDA_FUNCTION_VERSION=$LATEST",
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
	return append(env,
		"AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
		"AWS_CONFIG_FILE="+os.DevNull,
		"BOTO_CONFIG="+os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true",
	)
}

// givesCredentials compares prefixes, because the SDKs often add new sources of credentials.
// GitHub's ID token is included because it can be exchanged for a role.
func givesCredentials(variable string) bool {
	variable = strings.ToUpper(variable)
	return slices.ContainsFunc([]string{"AWS_", "AMAZON_", "BOTO_", "ACTIONS_ID_TOKEN_"}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}
