# The generators write their run folders here, from different machines, and the merge reads them.
# User or group 65532 must be able to write to it. Most shared volumes ignore the Jobs' fsGroup; see docs/server/deploy.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: seckill-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
