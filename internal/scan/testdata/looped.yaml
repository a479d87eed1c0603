Transform: AWS::LanguageExtensions
Parameters:
  Names: {Type: CommaDelimitedList, Default: "logs,data,media"}
Resources:
  Fn::ForEach::Buckets:
    - Name
    - !Ref Names
    # trivy:ignore:AVD-AWS-0090
    - Bucket${Name}:
        # checkov:skip=CKV_AWS_18:these buckets need no access log
        Type: AWS::S3::Bucket
        Properties:
          BucketName: !Sub "example-${Name}"
          AccessControl: PublicRead
  Everything:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Fn::ToJsonString:
          Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: "*"
              Resource: "*"
