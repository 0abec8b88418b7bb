// {{notice}}
pipeline {
  // Use an agent that has bash, git and what the scenarios need.
  agent any
  options {
    buildDiscarder(logRotator(artifactDaysToKeepStr: '14'))
  }
  stages {
    stage('wicked-testing shards') {
      when { changeRequest() }
      steps {
        script {
          parallel([@LIST@].collectEntries { shard ->
            ["shard ${shard}".toString(), {
              node {
                checkout scm
                withEnv(["SHARD=${shard}"]) {
                  sh '''
                    {{install}}
                    {{shard}}
                  '''
                }
                stash name: "shard-${shard}", includes: "wicked-shard-${shard}.tar"
                deleteDir()
              }
            }]
          })
        }
      }
    }
    stage('wicked-testing') {
      when { changeRequest() }
      steps {
        script {
          [@LIST@].each { shard -> unstash "shard-${shard}" }
        }
        sh '''
          {{install}}
          BASE=$(git merge-base HEAD "refs/remotes/origin/$CHANGE_TARGET")
          {{merge}}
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
