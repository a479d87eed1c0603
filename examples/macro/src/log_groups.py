"""A CloudFormation macro that gives each Lambda function a log group with a retention period.

Left to itself, Lambda creates a log group outside the stack, and keeps its logs for ever.
"""

from typing import Any

FUNCTION_TYPES = ("AWS::Lambda::Function", "AWS::Serverless::Function")


def add_log_groups(resources: dict[str, Any], days: int) -> None:
    for name, function in list(resources.items()):
        if name.startswith("Fn::ForEach::"):
            raise ValueError(f"{name} is still a loop; list LogGroups after AWS::LanguageExtensions")
        if function.get("Type") not in FUNCTION_TYPES:
            continue
        logging = function.setdefault("Properties", {}).setdefault("LoggingConfig", {})
        if "LogGroup" in logging:
            continue
        group = f"{name}Logs"
        if group in resources:
            raise ValueError(f"the log group of {name} needs the logical id {group}, which is taken")
        logging["LogGroup"] = {"Ref": group}
        resources[group] = {"Type": "AWS::Logs::LogGroup", "Properties": {"RetentionInDays": days}}
        if "Condition" in function:
            resources[group]["Condition"] = function["Condition"]


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    template = event["fragment"]
    try:
        add_log_groups(template["Resources"], int(event["params"].get("RetentionInDays", 30)))
    except ValueError as error:
        # CloudFormation shows this message, whereas it would hide an exception.
        return {"requestId": event["requestId"], "status": "failure", "errorMessage": str(error)}
    return {"requestId": event["requestId"], "status": "success", "fragment": template}
