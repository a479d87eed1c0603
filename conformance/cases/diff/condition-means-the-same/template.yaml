Parameters:
  Env: {Type: String, AllowedValues: [dev, prod]}
Conditions:
  IsProd: !Not [!Equals [!Ref Env, dev]]
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Condition: IsProd
