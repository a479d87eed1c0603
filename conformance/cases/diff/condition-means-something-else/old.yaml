Parameters:
  Env: {Type: String, AllowedValues: [dev, qa, prod]}
Conditions:
  IsProd: !Not [!Equals [!Ref Env, dev]]
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Condition: IsProd
