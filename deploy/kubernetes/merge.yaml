# Joins the shards, audits once and gives the verdict. Create it when the generators have ended.
apiVersion: batch/v1
kind: Job
metadata:
  name: seckill-merge
spec:
  backoffLimit: 0 # its exit code is the verdict, and its late buyers must come only once
  template:
    metadata:
      labels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: merge}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        - name: describe # every pod derives the same tokens, which would not fit into a Secret
          image: seckillctl:dev
          args:
            - serve
            - --role=describe
            - --stock=100
            - --users=100000
            - --api-url=http://seckill-api:8080
            - --worker-url=http://seckill-worker:8081
            - --out=/target
          envFrom:
            - secretRef: {name: seckill}
          volumeMounts:
            - {name: target, mountPath: /target}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      containers:
        - name: merge
          image: seckillctl:dev
          args:
            - report
            - --merge
            - /results/$(RUN)/shard-0
            - /results/$(RUN)/shard-1
            - /results/$(RUN)/shard-2
            - --target=/target/target.yaml
            - --allow-host=seckill-api
            - --out=/results/$(RUN)/merged
            - --trust-clocks # behind a Service, the shards reach different instances, so their clocks cannot be compared
          env:
            - name: RUN
              valueFrom:
                configMapKeyRef: {name: seckill-rehearsal, key: run}
          volumeMounts:
            - {name: target, mountPath: /target}
            - {name: results, mountPath: /results}
            - {name: tmp, mountPath: /tmp}
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      volumes:
        - {name: target, emptyDir: {medium: Memory}}
        - {name: tmp, emptyDir: {}}
        - name: results
          persistentVolumeClaim: {claimName: seckill-results}
