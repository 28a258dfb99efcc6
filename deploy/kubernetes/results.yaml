# The generators write their run folders here, from different machines, and the merge reads them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: seckill-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
