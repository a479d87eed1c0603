Parameters:
  Env: {Type: String, AllowedValues: [dev, prod]}
Conditions:
  IsProd: !Not [!Equals [!Ref Env, dev]]
  IsDev: !Not [!Equals [!Ref Env, prod]]
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Condition: IsProd
Outputs:
  Url:
    Condition: IsDev
    Value: !Ref Queue
