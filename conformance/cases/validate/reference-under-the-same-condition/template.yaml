Parameters:
  Env: {Type: String, AllowedValues: [dev, prod]}
Conditions:
  IsProd: !Equals [!Ref Env, prod]
  IsNotDev: !Not [!Equals [!Ref Env, dev]]
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Condition: IsProd
Outputs:
  Url:
    Condition: IsNotDev
    Value: !Ref Queue
