Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Queues:
    - Name
    - [A]
    - Queue${Name}:
        Type: AWS::SQS::Queue
      Topic${Name}:
        Condition: Always
        Type: AWS::SNS::Topic
Conditions:
  Always: !Equals [a, a]
