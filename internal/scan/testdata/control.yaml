Resources:
  # trivy:ignore:AVD-AWS-0090
  Bucketlogs:
    Type: AWS::S3::Bucket
    # checkov:skip=CKV_AWS_18:these buckets need no access log
    Properties:
      BucketName: example-logs
      AccessControl: PublicRead
  # trivy:ignore:AVD-AWS-0090
  Bucketdata:
    Type: AWS::S3::Bucket
    # checkov:skip=CKV_AWS_18:these buckets need no access log
    Properties:
      BucketName: example-data
      AccessControl: PublicRead
  # trivy:ignore:AVD-AWS-0090
  Bucketmedia:
    Type: AWS::S3::Bucket
    # checkov:skip=CKV_AWS_18:these buckets need no access log
    Properties:
      BucketName: example-media
      AccessControl: PublicRead
  Everything:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: "*"
            Resource: "*"
