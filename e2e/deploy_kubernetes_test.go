package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	kubejson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

const manifestDir = "../deploy/kubernetes"

// manifests holds the objects of each kind by name.
type manifests struct {
	deployments map[string]appsv1.Deployment
	jobs        map[string]batchv1.Job
	services    map[string]corev1.Service
	claims      map[string]corev1.PersistentVolumeClaim
}

func (m *manifests) decode(text string) error {
	for document := range strings.SplitSeq(text, "\n---\n") {
		var head corev1.Namespace // for the fields that every object has
		err := yaml.Unmarshal([]byte(document), &head)
		if err != nil {
			return err
		}
		switch kind := head.APIVersion + " " + head.Kind; kind {
		case "apps/v1 Deployment":
			err = decodeStrictly(document, head.Name, &m.deployments)
		case "batch/v1 Job":
			err = decodeStrictly(document, head.Name, &m.jobs)
		case "v1 Service":
			err = decodeStrictly(document, head.Name, &m.services)
		case "v1 PersistentVolumeClaim":
			err = decodeStrictly(document, head.Name, &m.claims)
		default:
			err = fmt.Errorf("unknown kind %q", kind)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decodeStrictly uses the API server's decoder, since yaml.UnmarshalStrict ignores the case of a key.
func decodeStrictly[T any](document, name string, into *map[string]T) error {
	text, err := yaml.YAMLToJSONStrict([]byte(document))
	if err != nil {
		return err
	}
	var object T
	problems, err := kubejson.UnmarshalStrict(text, &object)
	if *into == nil {
		*into = map[string]T{}
	}
	(*into)[name] = object
	return errors.Join(append(problems, err)...)
}

func (u *user) manifests() (m manifests) {
	u.Helper()
	files, err := os.ReadDir(manifestDir)
	u.must(err)
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(manifestDir, file.Name()))
		u.must(err)
		if err := m.decode(string(text)); err != nil {
			u.Fatalf("%s: %v", file.Name(), err)
		}
	}
	if len(m.deployments) == 0 || len(m.jobs) == 0 || len(m.services) == 0 {
		u.Fatalf("want Deployments, Jobs and Services in %s", manifestDir)
	}
	return m
}

func (m *manifests) pods() map[string]corev1.PodTemplateSpec {
	pods := map[string]corev1.PodTemplateSpec{}
	for name, deployment := range m.deployments {
		pods[name] = deployment.Spec.Template
	}
	for name, job := range m.jobs {
		pods[name] = job.Spec.Template
	}
	return pods
}

// selected names the workloads whose pods have all the labels.
func (m *manifests) selected(labels map[string]string) (names []string) {
	for name, pod := range m.pods() {
		matches := true
		for key, value := range labels {
			matches = matches && pod.Labels[key] == value
		}
		if matches {
			names = append(names, name)
		}
	}
	return names
}

func flagOf(container corev1.Container, flag string) string {
	for _, arg := range container.Args {
		if value, found := strings.CutPrefix(arg, flag+"="); found {
			return value
		}
	}
	return ""
}

func wantManifest[T comparable](u *user, what string, got, want T) {
	u.Helper()
	if got != want {
		u.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestManifestWithAMistakeIsRefused(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(manifestDir, "api.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for _, mistake := range []struct{ right, wrong, complaint string }{
		{"readinessProbe:", "readynessProbe:", "readynessProbe"},
		{"targetPort:", "targetport:", "targetport"},
		{"replicas: 2", "replicas: two", "replicas"},
		{"replicas: 2", "replicas: 2\n  replicas: 3", "replicas"},
		{"apps/v1", "apps/v1beta1", "unknown kind"},
	} {
		err := new(manifests).decode(strings.Replace(string(text), mistake.right, mistake.wrong, 1))
		if err == nil || !strings.Contains(err.Error(), mistake.complaint) {
			t.Errorf("%q gave %v, want a complaint about %s", mistake.wrong, err, mistake.complaint)
		}
	}
}

func TestManifestServicesReachTheirPods(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	m := u.manifests()
	urls := map[string]string{}
	for name, deployment := range m.deployments {
		service, container := m.services[name].Spec, deployment.Spec.Template.Spec.Containers[0]
		wantManifest(u, "what the Deployment selects",
			strings.Join(m.selected(deployment.Spec.Selector.MatchLabels), " "), name)
		wantManifest(u, "what the Service selects", strings.Join(m.selected(service.Selector), " "), name)
		port := container.Ports[0]
		wantManifest(u, name+"'s targetPort", service.Ports[0].TargetPort.String(), port.Name)
		wantManifest(u, name+"'s --listen", flagOf(container, "--listen"), fmt.Sprint(":", port.ContainerPort))
		urls[flagOf(container, "--role")] = fmt.Sprintf("http://%s:%d", name, service.Ports[0].Port)
	}
	for name, job := range m.jobs {
		describe, main := job.Spec.Template.Spec.InitContainers[0], job.Spec.Template.Spec.Containers[0]
		wantManifest(u, name+"'s --api-url", flagOf(describe, "--api-url"), urls["api"])
		wantManifest(u, name+"'s --worker-url", flagOf(describe, "--worker-url"), urls["worker"])
		wantManifest(u, name+"'s --allow-host", flagOf(main, "--allow-host"), "seckill-api")
		wantManifest(u, name+"'s --target", flagOf(main, "--target"), flagOf(describe, "--out")+"/target.yaml")
		for server, deployment := range m.deployments {
			wantManifest(u, server+"'s --stock",
				flagOf(deployment.Spec.Template.Spec.Containers[0], "--stock"), flagOf(describe, "--stock"))
		}
	}
}

func TestManifestVolumesExist(t *testing.T) {
	t.Parallel()
	m := newUser(t).manifests()
	for name, pod := range m.pods() {
		usable := map[string]bool{}
		for _, volume := range pod.Spec.Volumes {
			claim := volume.PersistentVolumeClaim
			usable[volume.Name] = claim == nil ||
				slices.Contains(m.claims[claim.ClaimName].Spec.AccessModes, corev1.ReadWriteMany)
		}
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			for _, mount := range container.VolumeMounts {
				if !usable[mount.Name] {
					t.Errorf("%s mounts %s, which is not declared or cannot be shared", name, mount.Name)
				}
			}
		}
	}
}

func TestManifestShardsRunOnceAndAreAllMerged(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	m := u.manifests()
	for name, job := range m.jobs {
		wantManifest(u, name+"'s backoffLimit", *job.Spec.BackoffLimit, 0)
		wantManifest(u, name+"'s restartPolicy", job.Spec.Template.Spec.RestartPolicy, corev1.RestartPolicyNever)
	}
	const index = "$(JOB_COMPLETION_INDEX)"
	job := m.jobs["seckill-generators"].Spec
	generator, shards := job.Template.Spec.Containers[0], *job.Completions
	wantManifest(u, "completionMode", *job.CompletionMode, batchv1.IndexedCompletion)
	wantManifest(u, "parallelism", *job.Parallelism, shards)
	wantManifest(u, "--shard", flagOf(generator, "--shard"), fmt.Sprint(index, "/", shards))
	merge := m.jobs["seckill-merge"].Spec.Template.Spec.Containers[0]
	for shard := range shards {
		folder := strings.Replace(flagOf(generator, "--out"), index, fmt.Sprint(shard), 1)
		if !slices.Contains(merge.Args, folder) {
			t.Errorf("the merge leaves out %s", folder)
		}
	}
}

func TestManifestArgumentsAreUnderstood(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	m := u.manifests()
	examples := map[string]string{"RUN": "first", "START_AT": "2030-01-01T12:00:00Z", "JOB_COMPLETION_INDEX": "2"}
	for name, pod := range m.pods() {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			line := strings.Join(container.Args, " ")
			for _, variable := range container.Env {
				line = strings.ReplaceAll(line, "$("+variable.Name+")", examples[variable.Name])
			}
			if strings.Contains(line, "$(") {
				t.Errorf("%s uses a variable that it does not declare: %s", name, line)
			}
			// Help comes only after every flag has been parsed.
			u.run(exitPass, strings.Fields(line+" --help")...).prints("seckillctl " + container.Args[0])
		}
	}
	u.run(exitBadInput, "serve", "--no-such-flag", "--help")
}

func TestManifestProbesAreAnswered(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	m := u.manifests()
	serving := u.start("serve", "--users", "10", "--servers", "1")
	serving.awaitTargetFile()
	urls := regexp.MustCompile(`http://[\d.:]+`).FindAllString(serving.stdout.String(), 2)
	roles := map[string]string{"api": urls[0], "worker": urls[1]}
	for name, deployment := range m.deployments {
		container := deployment.Spec.Template.Spec.Containers[0]
		probes := []*corev1.Probe{container.ReadinessProbe, container.LivenessProbe}
		if container.StartupProbe != nil {
			probes = append(probes, container.StartupProbe)
		}
		for _, probe := range probes {
			wantManifest(u, name+"'s probe port", probe.HTTPGet.Port.String(), container.Ports[0].Name)
			reply, err := http.Get(roles[flagOf(container, "--role")] + probe.HTTPGet.Path)
			u.must(err)
			u.must(reply.Body.Close())
			wantManifest(u, name+"'s answer to "+probe.HTTPGet.Path, reply.StatusCode, http.StatusOK)
		}
	}
	u.must(serving.command.Process.Signal(os.Interrupt))
	serving.wait(exitPass)
}
