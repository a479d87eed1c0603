Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Queues:
    - Name
    - [A]
    - Queue${Name}:
        Type: AWS::SQS::Queue
