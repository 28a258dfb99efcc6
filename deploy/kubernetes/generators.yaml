# Three generators, each with its own buyers and a third of the rate.
apiVersion: batch/v1
kind: Job
metadata:
  name: seckill-generators
spec:
  completionMode: Indexed
  completions: 3 # also in --shard, and in the folders of merge.yaml
  parallelism: 3
  backoffLimit: 0 # a shard that ran again would send its buyers twice
  template:
    metadata:
      labels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: generators}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: seckill, app.kubernetes.io/component: generators}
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
        - name: generators
          image: seckillctl:dev
          args:
            - run
            - flash-sale
            - --target=/target/target.yaml
            - --allow-host=seckill-api
            - --shard=$(JOB_COMPLETION_INDEX)/3
            - --start-at=$(START_AT)
            - --out=/results/$(RUN)/shard-$(JOB_COMPLETION_INDEX)
          env:
            - name: RUN
              valueFrom:
                configMapKeyRef: {name: seckill-rehearsal, key: run}
            - name: START_AT
              valueFrom:
                configMapKeyRef: {name: seckill-rehearsal, key: start-at}
            - name: JOB_COMPLETION_INDEX
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
          volumeMounts:
            - {name: target, mountPath: /target}
            - {name: results, mountPath: /results}
            - {name: tmp, mountPath: /tmp}
          resources:
            requests: {cpu: "1", memory: 512Mi} # no CPU limit: a throttled generator sends late
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      volumes:
        - {name: target, emptyDir: {medium: Memory}}
        - {name: tmp, emptyDir: {}}
        - name: results
          persistentVolumeClaim: {claimName: seckill-results}
