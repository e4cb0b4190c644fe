package apiserver

import (
	"path/filepath"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Admin returns the connection of another user who may do everything. The user is called e.Name + "-" + name.
func (e *Env) Admin(name string) *rest.Config {
	e.Helper()
	return e.addUser(envtest.User{Name: e.Name + "-" + name, Groups: []string{"system:masters"}})
}

// User returns the connection of a user who has only the given rights, cluster-wide. It is named as with Admin.
func (e *Env) User(name string, rules ...rbacv1.PolicyRule) *rest.Config {
	e.Helper()
	meta := metav1.ObjectMeta{Name: e.Name + "-" + name}
	// The server learns of a role a moment after it is stored. This right shows when it has.
	marker := rbacv1.PolicyRule{Verbs: []string{"get"}, NonResourceURLs: []string{"/" + meta.Name}}
	e.Check(e.Client.Create(e.Context(), &rbacv1.ClusterRole{ObjectMeta: meta, Rules: append(rules, marker)}))
	e.Check(e.Client.Create(e.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: meta.Name}},
	}))
	e.Eventually(meta.Name+" has its rights", func() bool {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:                  meta.Name,
			NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: "get", Path: "/" + meta.Name},
		}}
		e.Check(e.Client.Create(e.Context(), review))
		return review.Status.Allowed
	})
	return e.addUser(envtest.User{Name: meta.Name})
}

func (e *Env) addUser(user envtest.User) *rest.Config {
	e.Helper()
	e.server.addingUser.Lock()
	defer e.server.addingUser.Unlock()
	added, err := e.server.plane.AddUser(user, &rest.Config{QPS: -1})
	e.Check(err)
	return added.Config()
}

// Kubeconfig writes a connection to a file, and returns its path.
func (e *Env) Kubeconfig(config *rest.Config) string {
	e.Helper()
	file := clientcmdapi.NewConfig()
	file.Clusters["test"] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
	file.AuthInfos["test"] = &clientcmdapi.AuthInfo{ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}
	file.Contexts["test"] = &clientcmdapi.Context{Cluster: "test", AuthInfo: "test"}
	file.CurrentContext = "test"
	path := filepath.Join(e.TempDir(), "kubeconfig")
	e.Check(clientcmd.WriteToFile(*file, path))
	return path
}
