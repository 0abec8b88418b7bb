// {{notice}}
pipeline {
  // Use an agent that has bash, git and what the scenarios need.
  agent any
  options {
    buildDiscarder(logRotator(artifactDaysToKeepStr: '14'))
  }
  stages {
    stage('wicked-testing') {
      when { changeRequest() }
      steps {
        sh '''
          {{install}}
          BASE=$(git merge-base HEAD "refs/remotes/origin/$CHANGE_TARGET")
          SUMMARY=$(mktemp)
          {{gate}}
        '''
      }
    }
  }
  post {
    always {
      archiveArtifacts artifacts: '.wicked-testing/evidence/**, .wicked-testing/report.html', allowEmptyArchive: true
    }
  }
}
